package probes

import (
	_ffOS "os"
	_ffSyscall "syscall"
	_ffUnsafe "unsafe"
)

// Maps a file, or else memory of no file.
func _ffShare(file *_ffOS.File, size int) ([]byte, error) {
	source := _ffSyscall.InvalidHandle
	if file != nil {
		source = _ffSyscall.Handle(file.Fd())
	}
	mapping, err := _ffSyscall.CreateFileMapping(source, nil, _ffSyscall.PAGE_READWRITE, 0, uint32(size), nil)
	if err != nil {
		return nil, err
	}
	defer _ffSyscall.CloseHandle(mapping)
	address, err := _ffSyscall.MapViewOfFile(mapping, _ffSyscall.FILE_MAP_WRITE, 0, 0, uintptr(size))
	if err != nil {
		return nil, err
	}
	return (*(**[1 << 30]byte)(_ffUnsafe.Pointer(&address)))[:size:size], nil
}
