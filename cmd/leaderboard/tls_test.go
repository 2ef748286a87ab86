package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"database/sql"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/leaderboard-dev/leaderboard/internal/testkit"
)

// loopbackCertificate writes out the one that httptest signs for itself.
func loopbackCertificate(t *testing.T) (certFile, keyFile string) {
	https := httptest.NewTLSServer(http.NotFoundHandler())
	defer https.Close()
	key, err := x509.MarshalPKCS8PrivateKey(https.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	dir := t.TempDir()
	return savePEM(t, filepath.Join(dir, "cert.pem"), "CERTIFICATE", https.Certificate().Raw), savePEM(t, filepath.Join(dir, "key.pem"), "PRIVATE KEY", key)
}

func savePEM(t *testing.T, path, kind string, der []byte) string {
	require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
	return path
}

func TestBothStoresTakeTLSAndPasswords(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does Go take its roots from SSL_CERT_FILE")
	}
	cert, key := loopbackCertificate(t)
	dsn := testkit.StartMySQL(t, "--ssl-cert="+cert, "--ssl-key="+key).NewDatabase(t)
	root, err := sql.Open("mysql", dsn)
	require.NoError(t, err)
	defer root.Close()
	for _, statement := range []string{"CREATE USER app@'127.0.0.1' IDENTIFIED BY 'hunter2' REQUIRE SSL", "GRANT ALL ON * TO app@'127.0.0.1'"} {
		_, err := root.Exec(statement)
		require.NoError(t, err)
	}
	port := strconv.Itoa(testkit.FreePort(t))
	testkit.StartRedis(t, "--tls-port", port, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no",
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

// serveTLS returns the options with which a Redis takes TLS on a port, under a
// certificate for just one host. It adds that certificate to the folder of roots.
func serveTLS(t *testing.T, roots, host string) (port string, options []string) {
	template := &x509.Certificate{NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), Subject: pkix.Name{CommonName: host}}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	port = strconv.Itoa(testkit.FreePort(t))
	return port, []string{
		"--tls-port", port, "--tls-auth-clients", "no",
		"--tls-cert-file", savePEM(t, filepath.Join(roots, port+".pem"), "CERTIFICATE", cert),
		"--tls-key-file", savePEM(t, filepath.Join(t.TempDir(), "key.pem"), "PRIVATE KEY", keyDER),
	}
}

func TestEachRedisHostIsCheckedAgainstItsOwnName(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does Go take its roots from SSL_CERT_DIR")
	}
	roots, dir := t.TempDir(), t.TempDir()
	t.Setenv("SSL_CERT_DIR", roots)
	// Under the race detector, parsing the system's roots outlasts a call to Redis.
	t.Setenv("SSL_CERT_FILE", os.DevNull)

	// The cluster is first because it takes two seconds to come up.
	nodePort, options := serveTLS(t, roots, "127.0.0.1")
	node := redisAdmin(t, testkit.StartRedis(t, append(options, "--cluster-enabled", "yes", "--cluster-port", strconv.Itoa(testkit.FreePort(t)),
		"--cluster-announce-ip", "127.0.0.1", "--cluster-announce-port", nodePort)...))
	require.NoError(t, node.ClusterAddSlotsRange(t.Context(), 0, 16383).Err())

	// Sentinel is called localhost, and names its master 127.0.0.1.
	sentinelURL := func(mastersCertificate string) string {
		masterPort, options := serveTLS(t, roots, mastersCertificate)
		testkit.StartRedis(t, options...)
		config := filepath.Join(t.TempDir(), "sentinel.conf")
		require.NoError(t, os.WriteFile(config, []byte("sentinel monitor main 127.0.0.1 "+masterPort+" 1\n"), 0o600))
		port, options := serveTLS(t, roots, "localhost")
		testkit.StartRedis(t, append([]string{config, "--sentinel"}, options...)...)
		return "rediss+sentinel://localhost:" + port + "?master_name=main"
	}
	// Unlike a server, verify fails if Redis does. On a busy machine the handshakes
	// can outlast the time that a call to Redis has, so it gets several tries.
	succeeds(t, dir, "seed", "--contest", "c", "--users", "3")
	requireConnects := func(t *testing.T, url string) {
		require.EventuallyWithT(t, func(try *assert.CollectT) {
			out, err := command(t, dir, "verify", "--redis", url).CombinedOutput()
			require.NoError(try, err, "%s", out)
		}, 30*time.Second, 100*time.Millisecond)
	}

	t.Run("sentinel", func(t *testing.T) {
		requireConnects(t, sentinelURL("127.0.0.1"))
	})
	t.Run("a master with Sentinel's name", func(t *testing.T) {
		url := sentinelURL("localhost")
		require.Regexp(t, "certificate for 127.0.0.1.*tls_server_name", refusalToServe(t, "--redis", url))
		requireConnects(t, url+"&tls_server_name=localhost")
	})
	t.Run("cluster", func(t *testing.T) {
		require.Eventually(t, func() bool {
			return strings.Contains(node.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
		}, 30*time.Second, 50*time.Millisecond)
		// The node's certificate does not fit its first name, and fits its second.
		requireConnects(t, "rediss+cluster://localhost:"+nodePort+"?addr=127.0.0.1:"+nodePort)
	})
}
