package read

// A Body is the result of [Page.Body]. The service itself has no use for it.
type Body struct {
	Bytes []byte
	ETag  string
	Gzip  func() []byte
}

// Body renders a page once, however many requests share it.
//
// Deprecated: Use service.RenderOnce, which takes a rendering of any type.
func (p *Page) Body(render func(*Page) *Body) *Body { return RenderOnce(p, render) }
