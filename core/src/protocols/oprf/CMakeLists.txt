curvet_core_sources(client.c common.c proof.c server.c)
