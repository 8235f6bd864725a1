// Vega's script and the data that Python put into the page, each gzipped and in base64.

function unpack(selector) {
  const bytes = Uint8Array.from(atob(find(selector).textContent), (char) => char.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip")));
}

// The page's security policy admits this script by its hash.
document.head.append(make("script", {}, await unpack("#library").text()));
const payload = await unpack("#payload").json();
