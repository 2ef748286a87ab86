package main

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// inTemplate returns what follows a key, on the first line of the template that has it.
func inTemplate(t *testing.T, key string) string {
	template, err := os.ReadFile("template.yaml")
	require.NoError(t, err)
	found := regexp.MustCompile(`(?m)^ *` + key + `: *([^#\n]*[^#\s])`).FindSubmatch(template)
	require.NotNil(t, found, "the template lacks %s", key)
	return string(found[1])
}

func TestTheTemplateHasAFrontThatKeepsEscapes(t *testing.T) {
	require.Equal(t, "{AuthType: NONE}", inTemplate(t, "FunctionUrlConfig"))
	require.Equal(t, "{Value: !GetAtt LeaderboardUrl.FunctionUrl}", inTemplate(t, "URL"))
}

func TestTheTemplateReservesNoExecutionsUnlessItIsAsked(t *testing.T) {
	require.Equal(t, "!If [Reserves, !Ref ReservedExecutions, !Ref AWS::NoValue]", inTemplate(t, "ReservedConcurrentExecutions"))
	require.Equal(t, `!Not [!Equals [!Ref ReservedExecutions, "0"]]`, inTemplate(t, "Reserves"))
	require.Contains(t, inTemplate(t, "ReservedExecutions"), "Default: 0,")
}

func TestTheFunctionTrustsTheCertificatesOfItsLayer(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does Go take its roots from SSL_CERT_DIR")
	}
	t.Parallel()
	require.Equal(t, "[!Ref Certificates]", inTemplate(t, "Layers"))
	require.Equal(t, "/opt", inTemplate(t, "SSL_CERT_DIR"), "where Lambda unpacks a layer")
	layer := t.TempDir()
	require.NoError(t, os.CopyFS(layer, os.DirFS(inTemplate(t, "ContentUri"))))

	https := httptest.NewTLSServer(http.NotFoundHandler()) // for its certificate, which names 127.0.0.1
	defer https.Close()
	key, err := x509.MarshalPKCS8PrivateKey(https.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	save := func(dir, kind string, der []byte) string {
		path := filepath.Join(dir, "file.pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	mysql := testkit.StartMySQL(t,
		"--ssl-cert="+save(t.TempDir(), "CERTIFICATE", https.Certificate().Raw),
		"--ssl-key="+save(t.TempDir(), "PRIVATE KEY", key))
	dsn := mysql.NewDatabase(t) + "?tls=true"
	start := func() string {
		cmd := exec.CommandContext(t.Context(), os.Args[0])
		cmd.Env = []string{asMain + "=1", "LEADERBOARD_API_KEY=k", "LEADERBOARD_MYSQL=" + dsn, "SSL_CERT_DIR=" + layer}
		output, err := cmd.CombinedOutput()
		require.Error(t, err)
		return string(output)
	}
	require.Contains(t, start(), "unknown authority")
	save(layer, "CERTIFICATE", https.Certificate().Raw)
	require.Contains(t, start(), "run leaderboard migrate", "it has read the empty database")
}
