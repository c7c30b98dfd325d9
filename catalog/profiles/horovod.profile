Name: horovod
Builds-Itself: Gloo
