export CUCC ?= $(CUDA_HOME)/bin/nvcc # the compiler
ALL += ${LDFLAGS}
app: main.o
	$(CUCC) $(ALL) -arch=sm_80 -o app
