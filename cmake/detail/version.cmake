set(_ClusterDetect_RELEASE 0.1.0)
