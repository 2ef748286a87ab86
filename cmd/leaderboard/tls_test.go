package main

import (
	"crypto/x509"
	"database/sql"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/testenv"
)

// loopbackCertificate writes out the one that httptest signs for itself.
func loopbackCertificate(t *testing.T) (certFile, keyFile string) {
	https := httptest.NewTLSServer(http.NotFoundHandler())
	defer https.Close()
	key, err := x509.MarshalPKCS8PrivateKey(https.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	save := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "tls.pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	return save("CERTIFICATE", https.Certificate().Raw), save("PRIVATE KEY", key)
}

func TestBothStoresTakeTLSAndPasswords(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does Go take its roots from SSL_CERT_FILE")
	}
	cert, key := loopbackCertificate(t)
	dsn := testenv.StartMySQL(t, "--ssl-cert="+cert, "--ssl-key="+key).NewDatabase(t)
	root, err := sql.Open("mysql", dsn)
	require.NoError(t, err)
	defer root.Close()
	for _, statement := range []string{"CREATE USER app@'127.0.0.1' IDENTIFIED BY 'hunter2' REQUIRE SSL", "GRANT ALL ON * TO app@'127.0.0.1'"} {
		_, err := root.Exec(statement)
		require.NoError(t, err)
	}
	port := strconv.Itoa(testenv.FreePort(t))
	testenv.StartRedis(t, "--tls-port", port, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no",
		"--user", "app", "on", ">hunter2", "~leaderboard:*", "+@all")

	dir, plain := t.TempDir(), strings.Replace(dsn, "root@", "app:hunter2@", 1)
	require.Contains(t, fails(t, dir, "migrate", "--mysql", plain), "Access denied")
	require.Contains(t, fails(t, dir, "migrate", "--mysql", plain+"?tls=true"), "certificate")
	t.Setenv("SSL_CERT_FILE", cert)
	succeeds(t, dir, "seed", "--contest", "c", "--users", "3", "--mysql", plain+"?tls=true")
	// Unlike a server, verify fails if Redis does.
	verify := []string{"verify", "--mysql", plain + "?tls=true", "--redis"}
	succeeds(t, dir, append(verify, "rediss://app:hunter2@127.0.0.1:"+port)...)
	out := fails(t, dir, append(verify, "rediss://app:hunter3@127.0.0.1:"+port)...)
	require.Contains(t, out, "WRONGPASS")
	require.NotContains(t, out, "hunter")
}
