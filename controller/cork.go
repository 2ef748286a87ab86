package controller

import (
	"context"
	"net"
	"net/http"
	"sync"

	"github.com/gin-gonic/gin"
)

// net/http sends a reply of more than 4 KB, such as a top 50, in two system
// calls, which are a third of its cost. A corked connection makes them one.
const minCorkedBytes = 3500

// Serve is [http.Server.Serve] on connections that can be corked, and for which
// the kernel holds little.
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
	_ = conn.SetWriteBuffer(sendBufferBytes) // an error from Accept would end the server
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

// writeSmallBody ignores errors: a client that has left needs no answer.
func writeSmallBody(c *gin.Context, body []byte) {
	conn, ok := c.Request.Context().Value(connKey{}).(*corkConn)
	if !ok || len(body) < minCorkedBytes {
		_, _ = c.Writer.Write(body)
		return
	}
	held := corkBuffers.Get().(*[]byte)
	defer corkBuffers.Put(held)
	*held, conn.held = (*held)[:0], held
	_, _ = c.Writer.Write(body)
	c.Writer.Flush()
	conn.held = nil
	if _, err := conn.Write(*held); err != nil {
		_ = conn.Close() // net/http has not seen that part of the reply is missing
	}
}
