//go:build purego || !amd64

package flock

func assemblyKernels() []Kernels { return nil }
