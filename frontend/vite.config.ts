import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  base: "./", // the server puts its sub-path in front
  plugins: [react()],
  build: {
    outDir: "../backend/wingtrace/static",
    emptyOutDir: true,
    chunkSizeWarningLimit: 1300,
    license: { fileName: "licences.md" },
  },
  server: { proxy: { "/api": { target: "http://127.0.0.1:8000", changeOrigin: false } } },
  test: { include: ["src/**/*.test.ts"] },
});
