package results

import (
	"archive/zip"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const headerXML = `<row><c t="str"><v>user_id</v></c><c t="inlineStr"><is><t>score</t></is></c></row>`

// rawWorkbook holds XML that no library would write, and one shared text.
func rawWorkbook(t testing.TB, sheetXML, sharedText string, extra ...*zip.FileHeader) string {
	var content strings.Builder
	archive := zip.NewWriter(&content)
	for name, text := range map[string]string{
		"xl/workbook.xml":            `<workbook><sheets><sheet name="S" id="r1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<all><Relationship Id="r1" Target="s.xml"/><Relationship Type="a/sharedStrings" Target="/xl/t.xml"/></all>`,
		"xl/s.xml":                   "<worksheet>" + sheetXML + "</worksheet>",
		"xl/t.xml":                   "<sst><si><t>" + sharedText + "</t></si></sst>",
	} {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		require.NoError(t, err)
		_, err = io.WriteString(part, text)
		require.NoError(t, err)
	}
	for _, header := range extra {
		_, err := archive.CreateRaw(header)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return content.String()
}

func TestAFileAtALimitIsRead(t *testing.T) {
	for name, content := range map[string]string{
		"line":  "user_id,score,note\r\nu,1," + strings.Repeat("x", MaxLineBytes-len("u,1,")) + "\r\n",
		"title": strings.Repeat("Title\n", MaxTitleRows) + "user_id,score\nu,1",
		"sheet": rawWorkbook(t, `<dimension ref="A1:XFD1048576"/>`+headerXML+`<row r="1048576"><c t="s"><v>0</v></c><c><v>1</v></c><c r="XFD1048576"/></row>`, "u"),
	} {
		require.Equal(t, "u 1", describe(content, Options{}), name)
	}
}

func TestAFilePastALimitIsRefused(t *testing.T) {
	long := strings.Repeat("x", MaxLineBytes+1)
	var keys strings.Builder
	for i := range MaxColumns {
		fmt.Fprintf(&keys, `,"k%d":0`, i)
	}
	for _, c := range []struct{ name, content, want string }{
		{"line", "user_id,score\n" + long + "\n", "line 2: the row is longer than the limit of 1 MiB"},
		{"open quote", "user_id,score\n\"" + strings.Repeat(long[:1023]+"\n", 1025), "line 2: the row is longer than the limit of 1 MiB; is a quote left open?"},
		{"JSON line", `{"user_id":"u","score":1}` + "\n" + long + long, "line 2: the row is longer than the limit of 1 MiB"},
		{"JSON keys", `{"user_id":"u"` + keys.String() + "}", "limit of 16384"},
		{"title", strings.Repeat("Title\n", MaxTitleRows+1) + "user_id,score\nu,1", `found no column "user_id"`},
		{"declared rows", rawWorkbook(t, `<dimension ref="A1:B1048577"/>`+headerXML, ""), "limit of 1048576 rows"},
		{"rows", rawWorkbook(t, headerXML+`<row r="1048577"/>`, ""), "limit of 1048576 rows"},
		{"columns", rawWorkbook(t, headerXML+`<row><c r="XFE2"/></row>`, ""), "line 2: the row is wider than the limit of 16384 columns"},
		{"cell", rawWorkbook(t, headerXML+`<row><c><v>`+long+long+`</v></c></row>`, ""), "limit of 1 MiB"},
		{"one text many times", rawWorkbook(t, headerXML+"<row>"+strings.Repeat(`<c t="s"><v>0</v></c>`, 1025)+"</row>", long[:1024]), "line 2: the row is longer"},
		{"nesting", rawWorkbook(t, headerXML+strings.Repeat("<a>", 2000), ""), "nested deeper than the limit"},
		{"unzipped", rawWorkbook(t, headerXML, "", &zip.FileHeader{Name: "big", UncompressedSize64: MaxUnzippedBytes}), "unzips to more than the limit of 1 GiB"},
	} {
		_, err := readRows(c.content, Options{})
		require.ErrorContains(t, err, c.want, c.name)
	}
}

// endlessLine is a file with no line break, and notes how far it was read.
type endlessLine struct{ reached int64 }

func (e *endlessLine) ReadAt(p []byte, offset int64) (int, error) {
	e.reached = max(e.reached, offset+int64(len(p)))
	return copy(p, strings.Repeat("x", len(p))), nil
}

func TestARefusalDoesNotReadOn(t *testing.T) {
	var line endlessLine
	_, err := Open(io.NewSectionReader(&line, 0, MaxFileBytes+1), Options{})
	require.ErrorContains(t, err, "larger than the limit of 2 GiB")
	require.Zero(t, line.reached)

	_, err = Open(io.NewSectionReader(&line, 0, MaxFileBytes), Options{})
	require.ErrorIs(t, err, errLongRow)
	require.Less(t, line.reached, int64(2*MaxLineBytes))
}
