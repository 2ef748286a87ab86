package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-lambda-go/events"
)

const (
	// maxEncodedBytes leaves room for the headers within Lambda's 6 MiB.
	maxEncodedBytes = 6_200_000
	// maxBodyBytes is what fits in that as base64.
	maxBodyBytes = 4_500_000
)

// A gatewayReply is understood by both of API Gateway's formats, and by function URLs.
type gatewayReply struct {
	StatusCode      int               `json:"statusCode"`
	Headers         map[string]string `json:"headers"`
	Body            string            `json:"body"`
	IsBase64Encoded bool              `json:"isBase64Encoded"`
}

// serveVersion1 takes the format of a REST API, whose query is decoded already.
func (f *function) serveVersion1(ctx context.Context, e events.APIGatewayProxyRequest) (gatewayReply, error) {
	query := url.Values(merged(e.QueryStringParameters, e.MultiValueQueryStringParameters))
	return f.serve(ctx, e.HTTPMethod, addressOf(e.Path, query.Encode()), merged(e.Headers, e.MultiValueHeaders), e.Body, e.IsBase64Encoded)
}

// serveVersion2 takes the format of an HTTP API and of a function URL, whose path begins with any stage.
func (f *function) serveVersion2(ctx context.Context, e events.APIGatewayV2HTTPRequest) (gatewayReply, error) {
	path := e.RawPath
	if rest, hasStage := strings.CutPrefix(path+"/", "/"+e.RequestContext.Stage+"/"); hasStage {
		path = "/" + strings.TrimSuffix(rest, "/")
	}
	return f.serve(ctx, e.RequestContext.HTTP.Method, addressOf(path, e.RawQueryString), merged(e.Headers, nil), e.Body, e.IsBase64Encoded)
}

func merged(last map[string]string, all map[string][]string) map[string][]string {
	values := map[string][]string{}
	for name, value := range last {
		values[name] = []string{value}
	}
	for name, list := range all {
		values[name] = list
	}
	return values
}

// addressOf keeps a path's escapes, so that an id may hold a slash. A path that is not validly escaped has been decoded by the gateway.
func addressOf(path, query string) *url.URL {
	decoded, err := url.PathUnescape(path)
	if err != nil {
		decoded = path
	}
	return &url.URL{Path: decoded, RawPath: path, RawQuery: query}
}

func (f *function) serve(ctx context.Context, method string, address *url.URL, headers map[string][]string, text string, isBase64 bool) (_ gatewayReply, err error) {
	body := []byte(text)
	if isBase64 {
		if body, err = base64.StdEncoding.DecodeString(text); err != nil {
			return gatewayReply{}, err
		}
	}
	request := &http.Request{Method: method, URL: address, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body))}
	for name, values := range headers {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	recorded := httptest.NewRecorder()
	f.routes.ServeHTTP(recorded, request.WithContext(ctx))
	if method == http.MethodHead {
		recorded.Body.Reset()
	}
	return replyOf(recorded), nil
}

// replyOf sends text as it is where it can, since a REST API decodes base64 only if it is set up to.
func replyOf(recorded *httptest.ResponseRecorder) gatewayReply {
	reply := gatewayReply{StatusCode: recorded.Code, Headers: map[string]string{}, Body: recorded.Body.String()}
	for name, values := range recorded.Header() {
		reply.Headers[name] = strings.Join(values, ", ")
	}
	if quoted, _ := json.Marshal(reply.Body); !utf8.ValidString(reply.Body) || len(quoted) > maxEncodedBytes {
		reply.Body, reply.IsBase64Encoded = base64.StdEncoding.EncodeToString(recorded.Body.Bytes()), true
	}
	return reply
}
