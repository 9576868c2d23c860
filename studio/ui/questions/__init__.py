"""The Questions tab of the agent's page: the tests of all skills in one grid."""
