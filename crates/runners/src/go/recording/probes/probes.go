// This file joins the external tests of each package, so all its names have a prefix. It keeps the
// marks that probes make, and writes them down whenever a test begins or ends.
//
// It cannot be a package of its own: go vets a package in its folder, which must exist. So others
// reach it by linkname, before this package is initialized, and its variables start as zero.

package probes

import (
	_ffBytes "bytes"
	_ffOS "os"
	_ffStrconv "strconv"
	_ffSync "sync"
	_ffTime "time"
	_ffUnsafe "unsafe"
)

var _ffState struct {
	_ffSync.Mutex
	start _ffTime.Time
	// Mapped from a file, so they outlast any exit, and the race detector passes over them.
	marks []byte
	used  int
	// A child has none, and its marks count for the test that started it.
	journal    *_ffOS.File
	boundaries int
}

// The files lie beside the test binary, where a child finds them too.
func _ffOpen() {
	const appending = _ffOS.O_WRONLY | _ffOS.O_APPEND
	binary, _ := _ffOS.Executable()
	file, err := _ffOS.OpenFile(binary+".marks", _ffOS.O_RDWR, 0)
	if err != nil {
		return
	}
	defer file.Close()
	size, _ := file.Seek(0, 2)
	if _ffState.marks, err = _ffShare(file, int(size)); err != nil {
		return
	}
	path := binary + ".journal"
	if _ffState.journal, err = _ffOS.OpenFile(path, appending|_ffOS.O_CREATE|_ffOS.O_EXCL, 0600); err == nil {
		return
	}
	if parents, err := _ffOS.OpenFile(path, appending, 0); err == nil {
		parents.WriteString("child\n")
		parents.Close()
	}
}

// Gives a source file its marks. Every process of one binary asks in the same order.
//
//go:linkname _ffTestAttach firstfail.attach
func _ffTestAttach(name string, count int) _ffUnsafe.Pointer {
	state := &_ffState
	if state.start.IsZero() {
		state.start = _ffTime.Now()
		_ffOpen()
	}
	if state.marks == nil {
		unseen, err := _ffShare(nil, count)
		if err != nil {
			panic(err)
		}
		return _ffUnsafe.Pointer(&unseen[0])
	}
	if state.journal != nil {
		state.journal.WriteString("file " + name + "\n")
	}
	state.used += count
	return _ffUnsafe.Pointer(&state.marks[state.used-count])
}

// Notes that a test begins, and returns what notes its end.
//
//go:linkname _ffBegin firstfail.begin
func _ffBegin(test string) func() {
	_ffNote("begin", test)
	return func() { _ffNote("end", test) }
}

func _ffNote(event, test string) {
	state := &_ffState
	if state.journal == nil {
		return
	}
	state.Lock()
	defer state.Unlock()
	entry := []byte("marks")
	for position := 0; ; position++ {
		gap := _ffBytes.IndexByte(state.marks[position:state.used], 1)
		if gap < 0 {
			break
		}
		position += gap
		state.marks[position] = 0
		entry = _ffStrconv.AppendInt(append(entry, ' '), int64(position), 10)
	}
	entry = append(entry, "\n"+event+" "+test+" "...)
	entry = _ffStrconv.AppendInt(entry, int64(_ffTime.Since(state.start)), 10)
	state.journal.Write(append(entry, '\n'))
	// go logs this among the files that the tests open, which tells whose they are.
	state.boundaries++
	_ffOS.Getenv("firstfail-span-" + _ffStrconv.Itoa(state.boundaries))
}
