Name: mscclpp
Projects: msccl++
Verbs-Switches: MSCCLPP_USE_IB
