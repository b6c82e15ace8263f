# Dawn gives Node WebGPU. It is large, so it stays out of the workspace.
# The tests that need it pass LP_BACKENDS_PATH on as NODE_PATH.
debian chromium libvulkan1
if [ ! -d "$LP_TOOLS/dawn/node_modules/webgpu" ]; then
  npm install --prefix "$LP_TOOLS/dawn" --no-audit --no-fund --ignore-scripts webgpu@0.6.2
fi
export LP_BACKENDS_PATH=$LP_TOOLS/dawn/node_modules${LP_BACKENDS_PATH:+:$LP_BACKENDS_PATH}
export VK_ICD_FILENAMES=${VK_ICD_FILENAMES:-/usr/lib/chromium/vk_swiftshader_icd.json}
