package importer_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestImportWarnsOfRowsWithoutATaskAmongRowsWithOne(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{}`)
	require.Regexp(t, "line 3 has no task.*merged", it.check("task,user_id,score\nA,ann,1\n,bo,2\nB,ann,3\n,bo,4\n").Warnings)
	require.Empty(t, it.check("task,user_id,score\n,ann,1\n,bo,2\n").Warnings)
}

func TestImportDoesNotWarnOfUsersWhoAllHaveEveryTaskAndOneName(t *testing.T) {
	t.Parallel()
	it := newImportTarget(t, `{"order":"asc"}`)
	const content = "task,user_id,nickname,score\nA,ann,Ann,1\nA,bo,Bo,2\nB,ann,,3\nB,bo,Bo,4\n"
	it.mustLoad(content)
	checked := it.check(content)
	require.Equal(t, 2, checked.Users)
	require.Empty(t, checked.Warnings)
	require.Zero(t, checked.SharedIDs.Count)
}
