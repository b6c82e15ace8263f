# Chromium runs the browser tests. It also ships SwiftShader, which runs WebGPU with no GPU.
command -v chromium >/dev/null || debian chromium
export LP_CHROMIUM=${LP_CHROMIUM:-$(command -v chromium)}
