"""The environment of a process that does nothing but our work."""

OWN_PROCESS = "COGSPEECH_WORKER"  # when set, we may tune the whole interpreter, as no notebook shares it
WORKER_ENVIRONMENT = dict.fromkeys((OWN_PROCESS, "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
