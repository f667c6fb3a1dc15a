// Launches from the device. EDIT 4 changes the kernel that EDIT 3 launches, and 5 launches a graph.

#if EDIT == 5
extern "C" __global__ void parent(cudaGraphExec_t graph) {
  cudaGraphLaunch(graph, cudaStreamGraphFireAndForget);
}
#elif defined(EDIT)
extern "C" __global__ void child(float* value) {
  *value += EDIT;
}

extern "C" __global__ void parent(float* value) {
  child<<<1, 1>>>(value);
}
#endif
