package project

import (
	"bytes"
	"errors"
	"hash/maphash"
	"regexp"
	"sync"

	"offlint/internal/ir"
	"offlint/internal/project/discover"
	"offlint/internal/project/suppress"
	"offlint/internal/source"
)

// A content is one version of a file.
type content struct {
	file    *source.File // nil if err is set
	err     error        // why it could not be read
	refusal string       // why it is not taken for source code

	// Worked out when first needed.
	language              sync.Once
	isFortran             bool
	refused               *ir.Unit
	suppressions          []*suppress.Comment
	maySuppress, searched bool
}

// absent is the overlay of a file that is taken not to exist.
var absent = &content{}

// sniffLength is how far into a file a zero byte marks it as binary, as for git.
const sniffLength = 8000

func readContent(path string) *content {
	data, err := discover.ReadFile(path)
	switch {
	case errors.Is(err, discover.ErrTooLarge):
		return &content{file: source.NewFile(path, nil), refusal: discover.ErrTooLarge.Error()}
	case err != nil:
		return &content{err: err}
	}
	return newContent(path, data)
}

func newContent(path string, data []byte) *content {
	var refusal string
	switch {
	case len(data) > discover.MaxFileSize:
		refusal = discover.ErrTooLarge.Error()
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		refusal = "the file is in UTF-16 or UTF-32; save it as UTF-8"
	case bytes.IndexByte(data[:min(len(data), sniffLength)], 0) >= 0:
		refusal = "the file is binary, or in UTF-16"
	case bytes.IndexByte(data, '\n') < 0 && bytes.IndexByte(data, '\r') >= 0:
		refusal = "the file's lines end in CR alone; save it with LF or CRLF"
	default:
		file := source.NewFile(path, data)
		return &content{file: file, maySuppress: suppress.MayHold(file)}
	}
	return &content{file: source.NewFile(path, nil), refusal: refusal}
}

func (c *content) sameAs(other *content) bool {
	return c != nil && other != nil && c.file != nil && other.file != nil &&
		c.refusal == other.refusal && bytes.Equal(c.file.Content, other.file.Content)
}

// A bytePool lets the copies of a file share their bytes: some trees hold a library dozens of times.
type bytePool struct {
	seed   maphash.Seed
	lock   sync.Mutex
	byHash map[uint64][]byte
}

func newBytePool() *bytePool { return &bytePool{seed: maphash.MakeSeed(), byHash: map[uint64][]byte{}} }

func (p *bytePool) share(data []byte) []byte {
	hash := maphash.Bytes(p.seed, data)
	p.lock.Lock()
	defer p.lock.Unlock()
	if earlier := p.byHash[hash]; bytes.Equal(earlier, data) {
		return earlier
	}
	p.byHash[hash] = data
	return data
}

// languageAs returns the language of the content, in a file of some kind.
func (c *content) languageAs(kind discover.Kind) ir.Language {
	if kind != discover.Header && kind != discover.NotSource {
		return discover.LanguageOf(kind, nil)
	}
	c.language.Do(func() { c.isFortran = discover.LanguageOf(discover.Header, c.file.Content) == ir.Fortran })
	if c.isFortran {
		return ir.Fortran
	}
	return ir.Cpp
}

var offloadSigns = regexp.MustCompile(`(?i)!\$(acc|cuf)|!\$omp +(declare +)?target|\b(mpi|acc|omp_target)_\w|\b(cuda|hip)[a-z]+ *\(|attributes *\( *(global|device)`)

// refusedUnit stands for a file that is not read at all. It is marked, so that it is
// reported, unless it is a template in which no rule would have anything to look at.
func (c *content) refusedUnit(language ir.Language) *ir.Unit {
	if c.refused != nil {
		return c.refused
	}
	unit := ir.UnreadUnit(c.file, language, source.Gap{Span: c.file.Span(0, 0), Reason: c.refusal})
	if c.refusal == "" {
		gap := &unit.Gaps[0]
		gap.Reason = "the file is a fypp template; check the Fortran that fypp makes of it"
		if sign := offloadSigns.FindIndex(c.file.Content); sign != nil {
			gap.Span = c.file.Span(sign[0], sign[1])
		} else {
			unit.Marks = 0
		}
	}
	c.refused = unit
	return unit
}
