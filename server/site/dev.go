//go:build dev

package site

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Files returns the built site from the checkout, so that a change to it needs no new binary.
func Files() fs.FS {
	_, source, _, _ := runtime.Caller(0)
	return os.DirFS(filepath.Join(filepath.Dir(source), "files"))
}
