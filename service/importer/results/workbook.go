package results

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	// maxIndexBytes bounds the parts that are read whole: sheet names and styles.
	maxIndexBytes = 16 << 20
	// maxNesting bounds the open elements of a part that is streamed, since the decoder remembers each.
	maxNesting = 1000
)

// A workbook is an xlsx file. It is read with archive/zip and encoding/xml
// because excelize's streaming rows carry neither a cell's type nor its style,
// without which a date is just a number and a number might be text.
type workbook struct {
	parts    map[string]*zip.File // by name in lower case
	sheets   []sheet
	formats  []numberFormat // by style
	from1904 bool
	strings  sharedStrings

	awaitsCalculation bool // it asks to be calculated when it is opened
}

type sheet struct {
	Name     string `xml:"name,attr"`
	State    string `xml:"state,attr"`
	Relation string `xml:"id,attr"`
	part     string
}

// openWorkbook reads a workbook's index. If it returns a workbook, the caller must close it, even beside
// an error.
func openWorkbook(content *io.SectionReader) (*workbook, error) {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return nil, fmt.Errorf("the workbook is damaged: %w", err)
	}
	w := &workbook{parts: map[string]*zip.File{}}
	// archive/zip refuses a part that outgrows the size it declares.
	room := uint64(MaxUnzippedBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return nil, fmt.Errorf("the workbook unzips to more than the limit of %d GiB; save it as CSV",
				MaxUnzippedBytes>>30)
		}
		room -= part.UncompressedSize64
		w.parts[strings.ToLower(part.Name)] = part
	}
	if w.parts["xl/workbook.xml"] == nil {
		return nil, errors.New("this is a zip file but no xlsx workbook; unzip it, or save it as .xlsx or CSV")
	}
	return w, w.readIndex()
}

func (w *workbook) readIndex() error {
	book, err := decodePart[struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []sheet `xml:"sheets>sheet"`
	}](w, "xl/workbook.xml")
	if err != nil {
		return err
	}
	w.sheets = book.Sheets
	w.from1904 = book.Properties.From1904
	w.awaitsCalculation = book.Calculation.OnLoad
	relations, err := decodePart[struct {
		List []relation `xml:"Relationship"`
	}](w, "xl/_rels/workbook.xml.rels")
	if err != nil {
		return err
	}
	parts := map[string]string{} // by id, and by the last word of the type
	for _, r := range relations.List {
		parts[r.ID], parts[path.Base(r.Type)] = r.part(), r.part()
	}
	for i := range w.sheets {
		w.sheets[i].part = parts[w.sheets[i].Relation]
	}
	if part := parts["styles"]; w.parts[part] != nil {
		styles, err := decodePart[styleSheet](w, part)
		if err != nil {
			return err
		}
		w.formats = styles.formats()
	}
	if part := parts["sharedStrings"]; w.parts[part] != nil {
		return w.strings.load(w, part)
	}
	return nil
}

type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func (r relation) part() string {
	name, absolute := strings.CutPrefix(r.Target, "/")
	if !absolute {
		name = path.Join("xl", name)
	}
	return strings.ToLower(name)
}

// findHeader takes the named sheet, or the only visible one that has a header.
func (w *workbook) findHeader(o Options) (header, error) {
	var all, names []string
	var tables []table
	// Many sheets may name one large part. Each part is searched once, which bounds the work.
	isRead := map[string]bool{}
	for _, s := range w.sheets {
		all = append(all, s.Name)
		if isRead[s.part] {
			continue
		}
		if strings.EqualFold(s.Name, o.Sheet) || o.Sheet == "" && (s.State == "" || s.State == "visible") {
			isRead[s.part] = true
			names = append(names, s.Name)
			tables = append(tables, w.table(s))
		}
	}
	if tables == nil {
		return header{}, fmt.Errorf("there is no sheet %q; give --sheet one of %q", o.Sheet, all)
	}
	headers, err := findHeaders(tables, nil, o.Columns)
	if err != nil {
		return header{}, err
	}
	found := slices.Sorted(maps.Keys(headers))
	if len(found) > 1 {
		return header{}, fmt.Errorf("the sheets %q and %q both hold results; choose one with --sheet",
			names[found[0]], names[found[1]])
	}
	return headers[found[0]], nil
}

func (w *workbook) open(part string) (io.ReadCloser, error) {
	if w.parts[part] == nil {
		return nil, fmt.Errorf("the workbook is damaged: it lacks the part %q", part)
	}
	return w.parts[part].Open()
}

func decodePart[T any](w *workbook, part string) (value T, err error) {
	content, err := w.open(part)
	if err != nil {
		return value, err
	}
	defer content.Close()
	if err := xml.NewDecoder(io.LimitReader(content, maxIndexBytes)).Decode(&value); err != nil {
		return value, fmt.Errorf("the workbook's %s is damaged, or larger than the limit of %d MiB: %w",
			part, maxIndexBytes>>20, err)
	}
	return value, nil
}

// eachElement streams a part, and visits its elements of one name.
func eachElement[T any](w *workbook, part, name string, visit func(T) (more bool, err error)) error {
	content, err := w.open(part)
	if err != nil {
		return err
	}
	defer content.Close()
	budget := &io.LimitedReader{R: content}
	decoder := xml.NewDecoder(budget)
	for depth := 0; ; {
		budget.N = MaxLineBytes
		var element T
		token, err := decoder.Token()
		start, opens := token.(xml.StartElement)
		_, closes := token.(xml.EndElement)
		switch {
		case start.Name.Local == name:
			err = decoder.DecodeElement(&element, &start)
		case opens:
			depth++
		case closes:
			depth--
		}
		switch {
		case depth > maxNesting:
			return fmt.Errorf("the workbook's %s is nested deeper than the limit of %d elements", part, maxNesting)
		case err != nil && budget.N == 0:
			return fmt.Errorf("in %s, %w", part, errLongRow)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("the workbook's %s is damaged: %w", part, err)
		case start.Name.Local == name:
			if more, err := visit(element); !more || err != nil {
				return err
			}
		}
	}
}
