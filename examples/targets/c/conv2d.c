// A C function as a target. Replace conv2d with your kernel, and build it:
//
//   cc -O2 -o conv2d conv2d.c
//
// ../README.md gives the command that verifies it.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct conv {
    int batch, channels, filters, groups;
    int in_h, in_w, kernel_h, kernel_w, out_h, out_w;
    int stride_h, stride_w, dilation_h, dilation_w;
    int top, bottom, left, right; // zero padding
};

// x is [batch, channels, in_h, in_w], w is [filters, channels/groups, kernel_h, kernel_w],
// bias is [filters] or NULL, and y is [batch, filters, out_h, out_w].
static void conv2d(const struct conv *p, const float *x, const float *w, const float *bias, float *y) {
    int depth = p->channels / p->groups;
    for (int n = 0; n < p->batch; n++)
    for (int f = 0; f < p->filters; f++)
    for (int i = 0; i < p->out_h; i++)
    for (int j = 0; j < p->out_w; j++) {
        int first = f / (p->filters / p->groups) * depth;
        float sum = bias ? bias[f] : 0;
        for (int c = 0; c < depth; c++)
        for (int u = 0; u < p->kernel_h; u++)
        for (int v = 0; v < p->kernel_w; v++) {
            int row = i * p->stride_h - p->top + u * p->dilation_h;
            int col = j * p->stride_w - p->left + v * p->dilation_w;
            if (row >= 0 && row < p->in_h && col >= 0 && col < p->in_w)
                sum += x[((n * p->channels + first + c) * p->in_h + row) * p->in_w + col] *
                       w[((f * depth + c) * p->kernel_h + u) * p->kernel_w + v];
        }
        *y++ = sum;
    }
}

// The rest is the driver. It is no JSON parser: it relies on the verifier
// writing every parameter, and no spaces.

static void *need(void *p, const char *what) {
    if (!p) {
        fprintf(stderr, "conv2d: no %s\n", what);
        exit(2);
    }
    return p;
}

// find returns the value of the first key of that name, or NULL.
static char *find(char *json, const char *key) {
    char quoted[32];
    int length = snprintf(quoted, sizeof quoted, "\"%s\":", key);
    char *at = strstr(json, quoted);
    return at ? at + length : NULL;
}

static int is(char *json, const char *key, const char *value) {
    return strncmp(need(find(json, key), key), value, strlen(value)) == 0;
}

// ints reads the first count numbers of a value, however they are nested.
static void ints(char *json, const char *key, int *to, int count) {
    char *at = need(find(json, key), key);
    while (count--) *to++ = (int)strtol(at + strspn(at, "[],"), &at, 10);
}

// floats reads a tensor. strtof knows nan and inf, once past their quotes.
static float *floats(char *tensor, int *shape, int rank) {
    size_t count = 1;
    ints(tensor, "shape", shape, rank);
    while (rank--) count *= (size_t)shape[rank];
    float *data = need(malloc(count * sizeof *data), "memory");
    char *at = need(find(tensor, "data"), "data");
    for (size_t i = 0; i < count; i++) data[i] = strtof(at + strspn(at, "[,\""), &at);
    return data;
}

// output_length also turns a named padding into pad[0] before and pad[1] after.
static int output_length(char *json, int n, int taps, int stride, int dilation, int *pad) {
    int extent = (taps - 1) * dilation + 1;
    if (is(json, "padding", "\"full")) pad[0] = pad[1] = extent - 1;
    int total = (n - 1) / stride * stride + extent - n;
    if (is(json, "padding", "\"same") && total > 0) {
        pad[0] = (total + is(json, "padding", "\"same_lower")) / 2;
        pad[1] = total - pad[0];
    }
    return (n + pad[0] + pad[1] - extent) / stride + 1;
}

static const char *why_unsupported(char *json) {
    if (!is(json, "op", "\"conv2d\"") || !is(json, "dtype", "\"float32\"")) return "only float32 conv2d";
    if (find(json, "grad")) return "no gradients";
    if (!is(json, "layout", "\"nchw\"") || !is(json, "kernel_layout", "\"oihw\"")) return "only nchw and oihw";
    if (!is(json, "pad_mode", "\"constant\"")) return "only constant padding";
    if (!is(json, "flip", "false") || !is(json, "activation", "\"none\"")) return "no flip or activation";
    return NULL;
}

static void answer(char *json) {
    int in[4], kernel[4], stride[2], dilation[2], groups, biases, pad[4] = {0};
    float *x = floats(need(find(json, "input"), "input"), in, 4);
    float *w = floats(need(find(json, "kernel"), "kernel"), kernel, 4);
    float *bias = find(json, "bias") ? floats(find(json, "bias"), &biases, 1) : NULL;
    ints(json, "stride", stride, 2);
    ints(json, "dilation", dilation, 2);
    ints(json, "groups", &groups, 1);
    if (is(json, "padding", "[")) ints(json, "padding", pad, 4);
    int out_h = output_length(json, in[2], kernel[2], stride[0], dilation[0], pad);
    int out_w = output_length(json, in[3], kernel[3], stride[1], dilation[1], pad + 2);
    struct conv p = {
        in[0], in[1], kernel[0], groups,
        in[2], in[3], kernel[2], kernel[3], out_h, out_w,
        stride[0], stride[1], dilation[0], dilation[1],
        pad[0], pad[1], pad[2], pad[3],
    };

    size_t count = (size_t)p.batch * p.filters * out_h * out_w;
    float *y = need(malloc(count * sizeof *y), "memory");
    for (size_t i = 0; i < count; i++) y[i] = NAN; // A cell left unwritten then shows.
    conv2d(&p, x, w, bias, y);

    printf("{\"dtype\":\"float32\",\"shape\":[%d,%d,%d,%d],\"data\":[", p.batch, p.filters, out_h, out_w);
    for (size_t i = 0; i < count; i++) {
        if (i > 0) putchar(',');
        if (isfinite(y[i])) printf("%.9g", y[i]);
        else printf("\"%s\"", isnan(y[i]) ? "nan" : y[i] > 0 ? "inf" : "-inf");
    }
    puts("]}");
    free(x), free(w), free(bias), free(y);
}

int main(void) {
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        const char *why = why_unsupported(line);
        if (why) printf("{\"unsupported\":\"%s\"}\n", why);
        else answer(line);
        fflush(stdout);
    }
    free(line);
    return 0;
}
