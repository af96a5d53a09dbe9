// Package scratch makes temporary files and folders that an interrupt does not leave behind.
package scratch

import (
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
)

// open is the process's own, as its signals are.
var open = struct {
	sync.Mutex
	paths map[string]bool
}{paths: map[string]bool{}}

// Folder makes a temporary folder.
func Folder() (string, error) {
	open.Lock()
	defer open.Unlock()
	path, err := os.MkdirTemp("", "plumbline-")
	if err == nil {
		open.paths[path] = true
	}
	return path, err
}

// File makes a temporary file in a folder.
func File(folder string) (*os.File, error) {
	open.Lock()
	defer open.Unlock()
	file, err := os.CreateTemp(folder, ".plumbline-*")
	if err == nil {
		open.paths[file.Name()] = true
	}
	return file, err
}

// Remove removes what Folder or File made, if it is still there.
func Remove(path string) {
	open.Lock()
	defer open.Unlock()
	os.RemoveAll(path)
	delete(open.paths, path)
}

// RemoveOnInterrupt has a signal remove all that is open before it ends the program.
func RemoveOnInterrupt() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		number, _ := (<-signals).(syscall.Signal)
		open.Lock() // for good, so that nothing more is made
		for path := range open.paths {
			// A folder may still be filling.
			for tries := 0; os.RemoveAll(path) != nil && tries < 100; tries++ {
				runtime.Gosched()
			}
		}
		os.Exit(128 + int(number))
	}()
}
