// Reads back what packing.py wrote.

function decompressed(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function readModel() {
  const buffer = await decompressed("arrays").arrayBuffer();
  const types = { f4: Float32Array, f8: Float64Array, u4: Uint32Array };
  return JSON.parse(byId("model").textContent, (_, value) =>
    value?.dtype ? new types[value.dtype](buffer, value.start, value.length) : value,
  );
}

// k3d's bundle is one AMD module, which exports the three.js that it draws with.
async function readThree() {
  let k3d;
  const define = (_name, _needs, factory) => (k3d = factory());
  new Function("define", await decompressed("library").text())(define);
  return k3d.ThreeJsProvider.THREE;
}
