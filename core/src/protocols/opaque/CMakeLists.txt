curvet_core_sources(client.c common.c server.c)
