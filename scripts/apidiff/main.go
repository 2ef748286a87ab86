// Command apicheck lists what a module has broken of the API that `apidiff -m -w` recorded.
// It differs from `apidiff -m -incompatible` only in following a type that has moved or
// been renamed and left an alias behind, which no program can tell from the original.
//
//	apicheck RECORD MODULE
package main

import (
	"archive/zip"
	"fmt"
	"go/token"
	"go/types"
	"log"
	"os"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

func main() {
	record, module := must(zip.OpenReader(os.Args[1])), os.Args[2]
	old, now := &apidiff.Module{Path: module}, &apidiff.Module{Path: module}
	for _, p := range must(packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, module+"/...")) {
		if len(p.Errors) > 0 {
			log.Fatal(p.Errors)
		}
		now.Packages = append(now.Packages, p.Types)
	}
	for _, file := range record.File {
		path, isPackage := strings.CutSuffix(file.Name, ".x")
		if !isPackage || strings.Contains(path+"/", "/internal/") {
			continue
		}
		released := must(gcexportdata.Read(must(file.Open()), token.NewFileSet(), map[string]*types.Package{}, path))
		if released.Name() != "main" { // Nobody can import a command.
			old.Packages = append(old.Packages, released)
			restoreNames(released, now)
		}
	}
	for _, change := range apidiff.ModuleChanges(old, now).Changes {
		if !change.Compatible {
			fmt.Println("-", change.Message)
		}
	}
}

// restoreNames gives each type that a released name is now an alias of that name and
// package again. apidiff then compares its fields and methods with the release's.
func restoreNames(released *types.Package, now *apidiff.Module) {
	for _, p := range now.Packages {
		if p.Path() != released.Path() {
			continue
		}
		for _, name := range released.Scope().Names() {
			was, _ := released.Scope().Lookup(name).(*types.TypeName)
			is, _ := p.Scope().Lookup(name).(*types.TypeName)
			if was == nil || is == nil || was.IsAlias() || !is.IsAlias() {
				continue
			}
			if target, ok := types.Unalias(is.Type()).(*types.Named); ok {
				*target.Obj() = *types.NewTypeName(token.NoPos, p, name, target)
			}
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
