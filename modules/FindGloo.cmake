#[=======================================================================[.rst:
FindGloo
--------

Finds Gloo.  A static Gloo's target brings what it must be linked with.

Targets: ``Gloo::gloo``, and ``Gloo::cuda`` and ``Gloo::hip`` where those are built

Cache entries: ``Gloo_INCLUDE_DIR``, ``Gloo_LIBRARY``, ``Gloo_NATIVE_LIBRARY``,
``Gloo_CUDA_LIBRARY``, ``Gloo_HIP_LIBRARY``

Results: ``Gloo_FOUND``, ``Gloo_VERSION``, ``Gloo_INCLUDE_DIRS``, ``Gloo_LIBRARIES``

Components: ``tcp``, ``tls``, ``ibverbs``, ``uv``, ``redis``, ``mpi``, ``nccl``, ``rccl``,
``cuda``, ``hip``, ``shared``, ``static``.
#]=======================================================================]

_clusterdetect_find_module(Gloo)
