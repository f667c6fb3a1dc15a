"""What `import warpgauge` offers for kernels launched from Python. Import it from there."""
