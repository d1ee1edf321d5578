//go:build !windows

package probes

import (
	_ffOS "os"
	_ffSyscall "syscall"
)

// Maps a file, or else memory of no file.
func _ffShare(file *_ffOS.File, size int) ([]byte, error) {
	const access = _ffSyscall.PROT_READ | _ffSyscall.PROT_WRITE
	if file == nil {
		return _ffSyscall.Mmap(-1, 0, size, access, _ffSyscall.MAP_PRIVATE|_ffSyscall.MAP_ANON)
	}
	return _ffSyscall.Mmap(int(file.Fd()), 0, size, access, _ffSyscall.MAP_SHARED)
}
