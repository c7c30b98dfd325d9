Name: ggml
Projects: llama.cpp llama whisper.cpp
Verbs-Switches: GGML_RPC_RDMA
