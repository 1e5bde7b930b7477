curvet_core_sources(client.c common.c data_key.c server.c)
