// Triples each element. triple.pl launches it, and so does
//
//   percudac run triple.cu data='[1,2,3]' n=3 --grid 1 --block 32

__global__ void triple(float* data, int n) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < n) data[index] *= 3;
}
