Name: gloo
Builds-Itself: Gloo
