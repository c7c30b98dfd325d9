/* Says which transport it was built with. */
#include <stdio.h>

#ifdef WITH_VERBS
#include <infiniband/verbs.h>
#endif

int main(void) {
#ifdef WITH_VERBS
  printf("verbs, such as an %s\n", ibv_node_type_str(IBV_NODE_CA));
#else
  puts("sockets");
#endif
  return 0;
}
