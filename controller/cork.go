package controller

import (
	"context"
	"net"
	"net/http"
	"sync"

	"github.com/gin-gonic/gin"
)

// net/http sends a reply of more than 4 KB, such as a top 50, in two system calls, which are a
// third of its cost. A corked connection holds back both writes and then makes them one.

const (
	// A smaller body fits in net/http's buffer together with its headers.
	minCorkedBytes = 3500
	// sendBufferBytes bounds what the kernel holds for a connection. Left alone, it
	// would take megabytes for each stalled client, and hide a slow one's progress.
	sendBufferBytes = 128 << 10
)

// Serve is [http.Server.Serve] on connections that can be corked.
func Serve(server *http.Server, listener *net.TCPListener) error {
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, conn)
	}
	return server.Serve(corkListener{listener})
}

type connKey struct{}

type corkListener struct{ *net.TCPListener }

func (l corkListener) Accept() (net.Conn, error) {
	conn, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	_ = conn.SetWriteBuffer(sendBufferBytes) // An error from Accept would stop the server.
	return &corkConn{TCPConn: conn}, nil
}

// A corkConn is written to only by the goroutine that serves its request.
type corkConn struct {
	*net.TCPConn
	held *[]byte // nil unless corked
}

var corkBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (c *corkConn) Write(p []byte) (int, error) {
	if c.held == nil {
		return c.TCPConn.Write(p)
	}
	*c.held = append(*c.held, p...)
	return len(p), nil
}

// writeCorked sends a whole reply's body, which is copied and so should be small. It ignores
// errors, since a client that has left needs no answer.
func writeCorked(w gin.ResponseWriter, r *http.Request, body []byte) {
	conn, ok := r.Context().Value(connKey{}).(*corkConn)
	if !ok || len(body) < minCorkedBytes {
		_, _ = w.Write(body)
		return
	}
	held := corkBuffers.Get().(*[]byte)
	defer corkBuffers.Put(held)
	*held, conn.held = (*held)[:0], held
	_, _ = w.Write(body)
	w.Flush()
	conn.held = nil
	if _, err := conn.Write(*held); err != nil {
		_ = conn.Close() // net/http does not know that part of the reply is missing.
	}
}
