package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-lambda-go/events"
	json "github.com/go-json-experiment/json/v1"
)

const (
	// maxEncodedBytes leaves room for the headers within Lambda's 6 MiB.
	maxEncodedBytes = 6_200_000
	// maxBodyBytes is what fits in that as base64.
	maxBodyBytes = 4_500_000
)

// An HTTP API and a load balancer alter a request in ways that cannot be undone, so that it could reach
// the wrong user. Their events are refused.
var (
	errHTTPAPI = errors.New("the event is from an HTTP API, which decodes the path and so changes the ids in it; " +
		"use a function URL or a REST API")
	errLoadBalancer = errors.New("the event is from a load balancer, whose format differs in its query; " +
		"use a function URL or a REST API")
)

// A gatewayReply is understood by a function URL and by a REST API.
type gatewayReply struct {
	StatusCode      int               `json:"statusCode"`
	Headers         map[string]string `json:"headers"`
	Body            string            `json:"body"`
	IsBase64Encoded bool              `json:"isBase64Encoded"`
}

// isFunctionURL tells the events of a function URL from those of an HTTP API, which have the same format.
// An event with no domain has passed through neither, and is accepted.
func isFunctionURL(domain string) bool {
	return domain == "" || strings.Contains(domain, ".lambda-url.") && strings.HasSuffix(domain, ".on.aws")
}

// serveRESTAPI serves an event of a REST API, which has the path as it was sent, and the query decoded.
func (f *function) serveRESTAPI(ctx context.Context, e events.APIGatewayProxyRequest) (gatewayReply, error) {
	query := url.Values(merged(e.QueryStringParameters, e.MultiValueQueryStringParameters))
	headers := merged(e.Headers, e.MultiValueHeaders)
	return f.serve(ctx, e.HTTPMethod, addressOf(e.Path, query.Encode()), headers, e.Body, e.IsBase64Encoded)
}

// serveFunctionURL serves an event of a function URL, which has the path and the query as they were sent.
func (f *function) serveFunctionURL(ctx context.Context, e events.LambdaFunctionURLRequest) (gatewayReply, error) {
	address := addressOf(e.RawPath, e.RawQueryString)
	return f.serve(ctx, e.RequestContext.HTTP.Method, address, merged(e.Headers, nil), e.Body, e.IsBase64Encoded)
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

// addressOf builds a request's URL, or returns nil if the path is not validly escaped. It escapes each
// segment anew. If one character lacks its escape, net/url drops all the others, and a slash in an id
// would then split the id in two.
func addressOf(path, query string) *url.URL {
	var decoded, escaped []string
	for segment := range strings.SplitSeq(path, "/") {
		text, err := url.PathUnescape(segment)
		if err != nil {
			return nil
		}
		decoded = append(decoded, text)
		escaped = append(escaped, url.PathEscape(text))
	}
	return &url.URL{Path: strings.Join(decoded, "/"), RawPath: strings.Join(escaped, "/"), RawQuery: query}
}

func (f *function) serve(
	ctx context.Context, method string, address *url.URL, headers map[string][]string, text string, isBase64 bool,
) (_ gatewayReply, err error) {
	if address == nil { // net/http answers this too before any route sees it.
		headers := map[string]string{"Content-Type": "text/plain; charset=utf-8"}
		return gatewayReply{StatusCode: http.StatusBadRequest, Headers: headers, Body: "in a path, write % as %25"}, nil
	}
	body := []byte(text)
	if isBase64 {
		if body, err = base64.StdEncoding.DecodeString(text); err != nil {
			return gatewayReply{}, err
		}
	}
	request := &http.Request{
		Method: method, URL: address, Header: http.Header{},
		Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}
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
		reply.Body = base64.StdEncoding.EncodeToString(recorded.Body.Bytes())
		reply.IsBase64Encoded = true
	}
	return reply
}
