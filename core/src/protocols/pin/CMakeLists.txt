curvet_core_sources(client.c common.c digits.c enrolment.c recovery.c server.c)
