# Hand-written CUDA, and memory by hand. Where there is no GPU, the build's fake driver has memory but runs no
# kernel.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like error_of run_perl run_program);

use PerCUDA;
use PerCUDA::CUDA;
use PerCUDA::Minimal;

my $has_gpu = run_program('use PerCUDA::Minimal; print GetLastError') eq 'no error';
BAIL_OUT('there is no GPU') if !$has_gpu && $ENV{PERCUDA_TEST_NEEDS_GPU};
plan skip_all => 'needs a GPU, or the fake driver of a CMake build'
  if !$has_gpu && !$ENV{PERCUDA_TEST_FAKE_DRIVER};
local $ENV{PERCUDA_CUDA_DRIVER} = $ENV{PERCUDA_TEST_FAKE_DRIVER} if !$has_gpu;
my $has_pdl = eval { require PDL::Lite; 1 };

sub floats_at ($pointer, $count) {
    SetSize(my $packed, f => $count);
    Transfer($pointer => $packed);
    return join q{ }, unpack 'f*', $packed;
}

subtest 'sizes' => sub {
    is_deeply [ Sizeof(d => 20), Sizeof('abc'), Sizeof(f16 => 3) ], [ 160, 3, 6 ], 'Sizeof';
    my $packed = 'abcdef';
    is_deeply [ map { SetSize($packed, $_) && $packed } 2, '3c', '2 s' ], [ 'ab', "ab\0", "ab\0\0" ],
      'SetSize';
    dies_like { Sizeof(20 => 'd') } q{'20' is not a type of `pack`}, 'the wrong order';
    dies_like { my $pointer = Malloc(-1) } 'the size must be a whole number', 'a negative size';
    dies_like { my $pointer = Malloc(2**50) } 'out of GPU memory', 'a huge size';
    dies_like { Malloc(4); 1 } 'void context', 'a pointer that is dropped';
};

subtest 'transfers' => sub {
    my $packed = pack 'f*', 1 .. 4;
    my ($first, $other) = (MallocFrom($packed), Malloc($packed));
    Transfer($first => $other, 16);
    Transfer($packed => $other + 4, 4, 12);
    is floats_at($other, 4), '1 4 3 4', 'within the GPU, and with an offset on each side';

    my $shared = my $original = 'x' x 2000;
    Transfer($first => $shared, 4, 1996);
    is_deeply [ unpack('x1996 f', $shared), $original ], [ 1, 'x' x 2000 ],
      'a copy of the target is left alone';

    dies_like { Transfer("$packed!" => $first) }
    'cannot transfer 17 bytes: the target on the GPU has only 16', 'too much to the GPU';
    dies_like { floats_at($first + 8, 3) } 'cannot transfer 12 bytes: the source on the GPU has only 8',
      'too much from it';
    dies_like { Transfer($first => $packed, 16, 4) } 'the packed string has only 12',
      'too much for the string';
    dies_like { Transfer($first  => $other) } 'needs the number of bytes',                   'no size';
    dies_like { Transfer($packed => $shared) } 'both its source and its target are strings', 'no pointer';
    dies_like { Transfer($first  => my $unsized) } 'but got undef', 'no string';

    my $copy = $first;
    dies_like { Free($first + 4) } 'it lies inside an allocation', 'freeing a part';
    Free($first);
    is error_of { Free($first) }, 'no error', 'the variable that was freed is 0';
    dies_like { Free($copy, $other) } 'it was freed already', 'a double free';
    is $other, 0, 'which does not keep the rest';
    dies_like { floats_at($copy, 1) } 'it was freed, or never allocated', 'use after free';
};

subtest 'ndarrays' => sub {
    plan skip_all => 'needs PDL' if !$has_pdl;
    my $ndarray = PDL->sequence(6);
    my $pointer = MallocFrom($ndarray->slice('3:5'));
    $ndarray->slice('0:1')->get_from($pointer);
    is "$ndarray", '[3 4 2 3 4 5]', 'slices both ways';
    Free($pointer);
    SetSize($ndarray, d => 8);
    is "$ndarray", '[3 4 2 3 4 5 0 0]', 'SetSize lengthens one';
    is SetSize($ndarray, 16) . " $ndarray", '16 [3 4]', 'or shortens it';
    dies_like { SetSize($ndarray, 12) } '12 bytes are no whole number of elements of type double', 'by whole elements';
};

my $source = <<'END';
__global__ void scale(const float* in, float* out, int n, float by) {
  if (threadIdx.x < n) out[threadIdx.x] = in[threadIdx.x] * by;
}
struct Pair { short first; double second; };
extern "C" __global__ void mixed(double* out, Pair pair, char tiny, long long huge, const int* absent) {
  out[0] = pair.first, out[1] = pair.second, out[2] = tiny, out[3] = huge, out[4] = !absent;
}
__global__ void __launch_bounds__(128) reverse(int* data, int last) {
  extern __shared__ int tile[];
  const int at = threadIdx.y * blockDim.x + threadIdx.x;
  tile[last - at] = data[at];
  __syncthreads();
  data[at] = tile[last - 3 + at];
}
END
my $cuda = eval { PerCUDA::CUDA->new(source => $source) };
if (!$cuda && $@ =~ /NVRTC .* not[ ]found/x) {
    note 'the launches need NVRTC';
    done_testing;
    exit;
}
my %one_warp = (grid => 1, block => 32);

subtest 'refusals' => sub {
    is_deeply [ $cuda->kernels ], [qw(mixed reverse scale)], 'kernels';
    dies_like { PerCUDA::CUDA->new(source => "\n__global__ void k() { oops; }") }
    qr/\A <source>:2:23:[ ]error:[ ] .* "oops"[ ]is[ ]undefined/x, 'a compile error';
    dies_like { PerCUDA::CUDA->new(file => '/nowhere/k.cu') } 'cannot read /nowhere/k.cu', 'no file';
    dies_like { $cuda->launch('scale', [1], [1]) } 'a hash of options', 'no options';
    dies_like { $cuda->launch('scale', { block => 1 }) } '`grid` must be a whole number', 'no grid';
    dies_like { $cuda->launch('scale', \%one_warp, [1], [1], 1) } 'Too few arguments', 'a wrong count';
    dies_like { $cuda->launch('scale', \%one_warp, PerCUDA::iota([1]), [1], 1, 1) } q{got one of type 'd'},
      'a wrong type';
    dies_like { $cuda->launch('scale', \%one_warp, 0, [1], 1, 1) } '0 is no address',
      'a pointer that Free has cleared';
    dies_like { $cuda->launch('reverse', { grid => 1, block => [ 64, 32 ] }, [1], 3) }
    'the block is too large', 'a large block';
    dies_like { $cuda->launch('reverse', { %one_warp, shared => 1e6 }, [1], 3) } 'too much shared memory',
      'shared memory';
    like GetLastError, qr/\A too[ ]much[ ]shared/x, 'GetLastError has it';
    ok !ThereAreCudaErrors, 'and clears it';

    my @in = (0.1);
    $cuda->launch('scale', \%one_warp, \@in, [0], 1, 1);
    is $in[0], 0.1, 'a const array is not copied back, so it is not rounded either';
};

sub increment :Kernel(size => 'data', engine => 'gpu') ($data) { $data->[$x]++ }

subtest 'on a GPU' => sub {
    plan skip_all => 'needs a GPU' if !$has_gpu;
    local $ENV{PERCUDA_ENGINE} = 'gpu';
    my $typed = increment(PerCUDA::iota([3], type => 'f'));
    $cuda->launch('scale', \%one_warp, $typed, $typed, 3, 10);
    is "@{ increment($typed)->to_perl }",    '11 21 31', 'an array goes from Perl kernels to CUDA and back';
    is floats_at($typed->device_pointer, 2), '11 21',    'and Transfer reads it';

    $cuda->launch('mixed', \%one_warp, my $out = [ (0) x 5 ], pack('s x6 d', -3, 0.25), -7, 2**40, undef);
    is "@$out", '-3 0.25 -7 1099511627776 1', 'a struct, narrow and wide integers, and null';

    my $rows = [ [ 1, 2 ], [ 3, 4 ] ];
    $cuda->launch('reverse', { grid => 1, block => [ 2, 2 ], shared => 60_000 }, $rows, 14_999);
    is_deeply $rows, [ [ 4, 3 ], [ 2, 1 ] ],
      'nested rows, and more shared memory than a plain launch may have';
    dies_like { $cuda->launch('reverse', { grid => 1, block => 256 }, $rows, 3) } 'reverse can have 128',
      'launch bounds';

    my $stale = my $freed = Malloc(4);
    Free($freed);
    dies_like { $cuda->launch('scale', \%one_warp, $stale, $typed, 1, 1) } 'is no address', 'a freed pointer';

    is run_perl(q{}, "$FindBin::Bin/../../samples/triple.pl"), "3 6 9 12 15 18 21 24 27 30\n", 'the sample';
    for my $module (qw(CUDA Minimal)) {
        open my $pod, '<', "$FindBin::Bin/../../runtime/perl/lib/PerCUDA/$module.pod" or die "$module: $!\n";
        my ($synopsis) = do { local $/ = undef; readline $pod }
          =~ /SYNOPSIS \n (.*?) \n =head1/sx;
        close $pod;
        is run_program("use v5.36;\n" . $synopsis =~ s/^[ ]{4}//grmx),
          ($synopsis =~ /[#][ ]prints[ ](.*)/x)[0] . "\n", "the synopsis of $module";
    }

    # This comes last: nothing can use the GPU afterwards.
    my ($lost, $kept) = ('the CUDA context is lost', Malloc(4));
    dies_like { $cuda->launch('scale', \%one_warp, undef, undef, 1, 1) } $lost, 'a fault';
    dies_like { $cuda->launch('scale', \%one_warp, [1], [1], 1, 1) } $lost, 'a later launch';
    dies_like { increment($typed) } $lost, 'a Perl kernel';
    dies_like { $typed->to_perl } $lost, 'an array that was there';
    dies_like { floats_at($kept, 1) } $lost, 'Transfer';
    dies_like { my $pointer = Malloc(4) } $lost, 'Malloc';
    ThreadSynchronize;
    like GetLastError, qr/\Q$lost\E/x, 'GetLastError' for 1, 2;
    local $ENV{PERCUDA_ENGINE} = 'interp';
    is "@{ increment([1]) }", '2', 'another engine works on';
};

subtest 'an ndarray in a launch' => sub {
    plan skip_all => 'needs PDL' if !$has_pdl;
    dies_like { $cuda->launch('scale', \%one_warp, PDL->sequence(3), [0], 1, 1) } q{got one of type 'd'},
      'its type is checked';
};

done_testing;
