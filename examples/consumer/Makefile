# Needs an installed warpgauge, with its lib/pkgconfig in PKG_CONFIG_PATH.
ARCH ?= native

bench: bench.cu scale.cu scale.cuh
	nvcc -O2 -arch=$(ARCH) bench.cu scale.cu -o $@ $(shell pkg-config --cflags --libs warpgauge)
