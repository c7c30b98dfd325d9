Name: brpc
Verbs-Switches: WITH_RDMA
