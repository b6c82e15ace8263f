# Apache Spark runs the test of examples/spark. conda-forge packs it, whole, inside pyspark.
conda_forge spark 'pyspark=4.1.*'
command -v java >/dev/null || debian default-jre-headless
SPARK_HOME=$("$LP_TOOLS/spark/bin/python" "$LP_TOOLS/spark/bin/find_spark_home.py")
export SPARK_HOME
