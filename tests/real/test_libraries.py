"""Debian's and conda-forge's own builds of verbs, MPI and their kin."""

import rigs
import script_test
from programs import MPI, VERBS, RealBuild

OPEN_MPI_ON_LOOPBACK = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_plm_rsh_agent": "false",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_rmaps_base_oversubscribe": 1,
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "UCX_TLS": "self,sm",
}


class Libraries(RealBuild):
    def test_debians_verbs(self):
        self.build_program(VERBS, "IBVerbs 44", "IBVerbs::IBVerbs")
        self.run_command(self.tree / "app")

    def test_condas_verbs(self):
        conda = rigs.conda_with_gloo()
        self.build_program(VERBS, "IBVerbs", "IBVerbs::IBVerbs", **rigs.activated(conda))
        self.run_command(self.tree / "app")
        self.assertIn(str(conda), self.loaded_by(self.tree / "app"))

    def test_each_mpi_in_one_tree_with_our_target_and_stock_findmpi(self):
        self.write("source/main.cpp", MPI)
        self.project("""
            add_executable(ours main.cpp)
            target_link_libraries(ours PRIVATE ClusterDetect::MPI)
            find_package(MPI REQUIRED)
            add_executable(stock main.cpp)
            target_link_libraries(stock PRIVATE MPI::MPI_CXX)
        """, languages="CXX")
        open_mpi, mpich = rigs.conda("openmpi", "openmpi"), rigs.conda("mpich", "mpich")
        for environment, library, transports in (
            ({}, "/libmpi.so.40", "self,vader"),
            (rigs.activated(open_mpi), open_mpi / "lib/libmpi.so", "self,sm"),
            (rigs.activated(mpich), mpich / "lib/libmpi.so", ""),
            ({"MPI_C_COMPILER": "mpicc.mpich"}, "/libmpich.so", ""),
        ):
            with self.subTest(library=library):
                self.configure(**environment)
                self.build()
                launcher = self.cache()["MPIEXEC_EXECUTABLE"]
                for program in (self.tree / "ours", self.tree / "stock"):
                    self.assertIn(str(library), self.loaded_by(program))
                    done = self.run_command(launcher, "-n", 2, program, **OPEN_MPI_ON_LOOPBACK, OMPI_MCA_btl=transports)
                    self.assertEqual(done.stdout, "ranks: 2\n" * 2)

    def test_mpichs_wrapper_for_the_standard_abi(self):
        mpich = rigs.conda("mpich", "mpich")
        self.write("source/main.cpp", MPI)
        self.project("add_executable(app main.cpp)\ntarget_link_libraries(app PRIVATE ClusterDetect::MPI)", languages="CXX")
        self.configure(f"-DMPI_C_COMPILER={mpich}/bin/mpicc_abi")
        self.build()
        self.assertIn("libmpi_abi.so", self.loaded_by(self.tree / "app"))
        self.assertEqual(self.run_command(self.cache()["MPIEXEC_EXECUTABLE"], "-n", 2, self.tree / "app", **OPEN_MPI_ON_LOOPBACK).stdout, "ranks: 2\n" * 2)

    def test_rdmacm(self):
        source = "#include <rdma/rdma_cma.h>\nint main() { return !rdma_event_str(RDMA_CM_EVENT_ESTABLISHED); }"
        self.build_program(source, "RDMACM 44", "RDMACM::rdmacm", **rigs.activated(rigs.conda_with_gloo()))
        self.run_command(self.tree / "app")

    def test_ucx(self):
        source = "#include <ucp/api/ucp.h>\nint main() { return !ucp_get_version_string() || !ucs_status_string(UCS_OK); }"
        self.build_program(source, "UCX 1.13", "UCX::ucp")
        self.run_command(self.tree / "app")

    def test_libfabric(self):
        source = "#include <rdma/fabric.h>\nint main() { return FI_MINOR(fi_version()) != FI_MINOR_VERSION; }"
        self.build_program(source, "Libfabric 1.17", "Libfabric::fabric")
        self.run_command(self.tree / "app")


if __name__ == "__main__":
    script_test.main()
