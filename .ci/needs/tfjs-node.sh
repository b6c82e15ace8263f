# The real tfjs-node binding, compiled against conda-forge's libtensorflow, since its own installer
# downloads one from outside any registry.
conda_forge tensorflow 'libtensorflow=2.19.*=cpu*'
libtensorflow=$LP_TOOLS/tensorflow
tfjs_node=$LP_TOOLS/tfjs-node/node_modules/@tensorflow/tfjs-node
if [ ! -f "$tfjs_node/lib/napi-v8/tfjs_binding.node" ]; then
  command -v g++ >/dev/null || debian g++
  npm install --prefix "$LP_TOOLS/tfjs-node" --no-audit --no-fund --ignore-scripts @tensorflow/tfjs-node@4.22.0
  mkdir -p "$tfjs_node/lib/napi-v8"
  g++ -std=c++17 -O1 -shared -fPIC -w -DNAPI_VERSION=8 -DNODE_GYP_MODULE_NAME=tfjs_binding \
    -I"$(node -p 'path.join(process.execPath, "../../include/node")')" -I"$libtensorflow/include" \
    "$tfjs_node"/binding/*.cc -L"$libtensorflow/lib" -ltensorflow -Wl,-rpath,"$libtensorflow/lib" \
    -o "$tfjs_node/lib/napi-v8/tfjs_binding.node"
fi
export LP_BACKENDS_PATH=$LP_TOOLS/tfjs-node/node_modules${LP_BACKENDS_PATH:+:$LP_BACKENDS_PATH}
# That library needs a newer C++ runtime than the system's. The tests preload it where they load it.
export LP_TENSORFLOW_PRELOAD=$libtensorflow/lib/libstdc++.so.6
