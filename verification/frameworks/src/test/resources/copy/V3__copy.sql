COPY orders (id, total) FROM stdin;
50	-1
\.
