set(_ClusterDetect_RELEASE 0.2.0)
