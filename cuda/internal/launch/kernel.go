package launch

import (
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"gofilters/cuda/internal/nvrtc"
	"gofilters/gofilters/array"
)

// Sources is the CUDA C++ of one Go package.
type Sources struct {
	// Files holds the package's .cu and .cuh files.
	Files fs.FS
	// Imports lists the packages whose headers Files may include. The headers of this package are always available.
	Imports []*Sources
	// Mirrors maps a file name to the definitions in that file that Go repeats.
	Mirrors map[string]Mirrors
}

// Kernel is a CUDA entry point that takes one struct by value.
//
// Args is the Go mirror of that struct, and every compilation checks its layout. Variant is a struct of compile-time
// parameters: each field becomes a macro (WidthX is WIDTH_X), and the fields of embedded structs are promoted. A
// variant depends on types, short kernel lengths, rank, channel count, block dimensions and FFT lengths, but never on
// weights.
type Kernel[Variant comparable, Args any] struct {
	sources *Sources
	name    string
}

// NoVariant is the Variant of a kernel without compile-time parameters.
type NoVariant struct{}

// NewKernel declares the entry point name, which the file name.cu of sources defines.
func NewKernel[Variant comparable, Args any](sources *Sources, name string) *Kernel[Variant, Args] {
	return &Kernel[Variant, Args]{sources, name}
}

// BuildProgram returns the source code of variant v, with the static assertions that compare it with its Go mirrors.
// It returns an error if a file is missing, or if a mirror has a type that C++ cannot share.
func (k *Kernel[Variant, Args]) BuildProgram(v Variant) (nvrtc.Program, error) {
	return buildProgram(k.sources, k.name, reflect.ValueOf(v), reflect.TypeFor[Args]())
}

func buildProgram(sources *Sources, name string, variant reflect.Value, args reflect.Type) (nvrtc.Program, error) {
	program := nvrtc.Program{Name: name, Options: []string{"--std=c++20", "-default-device"}}
	for _, field := range reflect.VisibleFields(variant.Type()) {
		if !field.Anonymous {
			macro := strings.ToUpper(toSnakeCase(field.Name))
			program.Options = append(program.Options, "-D"+macro+"="+formatMacro(variant.FieldByIndex(field.Index)))
		}
	}
	source, err := sources.readFile(name + ".cu")
	if err != nil {
		return program, err
	}
	assertions, err := formatArgumentAssertions(name, args)
	if err != nil {
		return program, err
	}
	source.Text += assertions
	program.Files = []nvrtc.File{source}
	for _, s := range slices.Compact(append([]*Sources{SharedSources, sources}, sources.Imports...)) {
		headers, err := s.readHeaders()
		if err != nil {
			return program, err
		}
		program.Files = append(program.Files, headers...)
	}
	return program, nil
}

func (s *Sources) readHeaders() ([]nvrtc.File, error) {
	names, err := fs.Glob(s.Files, "*.cuh")
	headers := make([]nvrtc.File, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		headers[i], err = s.readFile(names[i])
	}
	return headers, err
}

// readFile returns a file with the assertions for its Mirrors appended, which keeps its line numbers.
func (s *Sources) readFile(name string) (nvrtc.File, error) {
	text, err := fs.ReadFile(s.Files, name)
	if err != nil {
		return nvrtc.File{}, err
	}
	assertions, err := s.Mirrors[name].formatAssertions()
	return nvrtc.File{Name: name, Text: string(text) + assertions}, err
}

// formatMacro returns the C++ form of a variant's field: a type name for an array.DType, and otherwise a literal.
func formatMacro(field reflect.Value) string {
	if dtype, ok := reflect.TypeAssert[array.DType](field); ok {
		return dtype.String() + "_t"
	}
	return formatLiteral(field)
}

// toSnakeCase converts a Go name to a C++ name: SrcPitch to src_pitch, DType to dtype, and NaNCount to nan_count.
func toSnakeCase(name string) string {
	var snake strings.Builder
	previous := 'A'
	for _, r := range strings.ReplaceAll(name, "NaN", "Nan") {
		if unicode.IsUpper(r) && !unicode.IsUpper(previous) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return snake.String()
}
