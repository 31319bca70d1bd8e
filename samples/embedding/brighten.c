// Calls a Perl kernel that was compiled with the program. See percuda_add_kernel in CMakeLists.txt.

#include "brighten.h"

#include <stdio.h>

int main(void) {
  uint8_t pixels[] = {10, 100, 200};
  const char* error = brighten_launch(pixels, 3, 1.5, NULL);
  if (error) {
    fprintf(stderr, "%s\n", error);
    return 1;
  }
  printf("%d %d %d\n", pixels[0], pixels[1], pixels[2]);
  return 0;
}
