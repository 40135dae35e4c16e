"""Lab machines. Each is a folder whose programs are stand-ins, so no test touches the machine that it runs on."""
