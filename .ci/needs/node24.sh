# The newest Node that the packages promise to work on, beside the one that runs everything else.
conda_forge node24 'nodejs=24'
export LP_NODE_24=$LP_TOOLS/node24/bin/node
