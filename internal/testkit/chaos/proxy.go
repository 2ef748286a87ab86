package chaos

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"
)

// The toxics stay in place, and these switch them on for one instance. They are
// global because toxiproxy builds a toxic from JSON, which can hold no pointer.
var silenced, cutAtCommit [instanceCount]atomic.Bool

func init() {
	toxics.Register("silence", new(silenceToxic))
	toxics.Register("commit", new(commitToxic))
}

// silenceToxic loses what an instance sends.
type silenceToxic struct{ Instance int }

func (x *silenceToxic) Pipe(stub *toxics.ToxicStub) {
	defer stub.Close()
	for chunk := range stub.Input {
		if !silenced[x.Instance].Load() {
			stub.Output <- chunk
		}
	}
}

// commitToxic cuts a connection just before or just after it passes on a COMMIT.
type commitToxic struct{ Instance int }

func (x *commitToxic) Pipe(stub *toxics.ToxicStub) {
	defer stub.Close()
	for chunk := range stub.Input {
		cut := cutAtCommit[x.Instance].Load() && bytes.HasSuffix(chunk.Data, []byte("COMMIT"))
		if !cut || rand.IntN(2) == 0 {
			stub.Output <- chunk
		}
		if cut {
			return
		}
	}
}

// startProxy returns the address of a proxy with one toxic on the way to a server.
func startProxy(t *testing.T, server, toxic string, instance int) string {
	proxy := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), toxic, "127.0.0.1:0", server)
	_, err := proxy.Toxics.AddToxicJson(strings.NewReader(
		fmt.Sprintf(`{"type":%q,"stream":"upstream","attributes":{"Instance":%d}}`, toxic, instance)))
	require.NoError(t, err)
	require.NoError(t, proxy.Start())
	t.Cleanup(proxy.Stop)
	return proxy.Listen
}
