// Imported only because it registers the gradients of tfjs's ops, which tfjs-core leaves out.
import "@tensorflow/tfjs-layers";

export * as tf from "@tensorflow/tfjs-core";
