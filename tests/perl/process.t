# Living in a Perl process: loading, fork, ithreads and `alarm`.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(engine run_program);

use Config;

my $prelude = <<~'PERL';
    use v5.36;
    use PerCUDA;
    $| = 1;
    my $step = 1;
    sub count :Kernel(size => [3]) ($out) { $out->[$x] = $x * $step }
    sub spin :Kernel(size => [1]) ($out, $by) { my $n = 1; $n = ($n + $by) % 1000 while $n % 2; $out->[$x] = $n }
    sub in_child ($work) {
        my $child = fork // die "fork: $!";
        if (!$child) { print eval { $work->() } // $@; exit }
        waitpid $child, 0;
        print " (status $?)" if $?;
    }
    PERL

is run_program($prelude . <<~'PERL'), '1 thread, no CUDA', 'loading and checking a kernel start nothing';
    PerCUDA::runner(\&count)->cuda_source;
    my @threads = glob '/proc/self/task/*';
    open my $maps, '<', '/proc/self/maps' or die $!;
    print scalar @threads, ' thread, ', (grep { /libcuda[.]/ } <$maps>) ? 'CUDA' : 'no CUDA';
    PERL

like run_program($prelude . 'eval q{sub other :kernel { 1 }}; print $@'), qr/\A Invalid [ ] CODE [ ] attribute: [ ] kernel [ ] at/x,
  'a misspelt attribute gets the message of perl, with no other module loaded';

is run_program($prelude . <<~'PERL'), '0 1 2|0 1 2', 'a child forked before the first call, and its parent';
    in_child(sub { "@{ count([]) }|" });
    print "@{ count([]) }";
    PERL

my $after_use = run_program($prelude . <<~'PERL');
    my $kept = count(PerCUDA::zeros([3]));
    in_child(sub { "@{ count([]) }" });
    print '~';
    in_child(sub { $ENV{PERCUDA_ENGINE} = 'auto'; "@{ count([]) }" });
    print "~@{ $kept->to_perl }";
    PERL
my ($same_engine, @others) = split /~/x, $after_use;
like $same_engine, engine() eq 'gpu' ? qr/error: .* fork/x : qr/\A 0[ ]1[ ]2 \z/x,
  'a child forked after a call';
is_deeply \@others, [ '0 1 2', '0 1 2' ], 'auto works in such a child, and the parent keeps its arrays';

SKIP: {
    skip 'needs a perl with ithreads', 3 if !$Config{useithreads};
    is run_program("use threads;\n$prelude"
          . <<~'PERL'), '400 800 1200 1600 2', 'threads call at once, each with its own variables';
        count([]);
        my $runner  = PerCUDA->new(size => [1], source => sub ($out) { $out->[$x] = $step });
        my @threads = map {
            threads->create(sub ($own) {
                $step = $own;
                my $sum = 0;
                $sum += count(PerCUDA::zeros([3]))->to_perl->[2] + 2 * $runner->run([])->[0] for 1 .. 100;
                return $sum;
            }, $_)
        } 1 .. 4;
        print join ' ', (map { $_->join } @threads), count([])->[2];
        PERL

    is run_program("use threads stack_size => 65_536;\n$prelude" . <<~'PERL'), '0 1 2', 'a thread may have a small stack';
        print threads->create(sub { "@{ count([]) }" })->join;
        PERL

    like run_program("use threads;\n$prelude"
          . <<~'PERL'), qr/thread[ ]that[ ]made[ ]it .* [|]0[ ]1[ ]2 \z/sx, 'a typed array stays in its thread';
        my $array = PerCUDA::iota([3]);
        print threads->create(sub { eval { count($array) } // $@ })->join;
        print "|@{ $array->to_perl }";
        PERL
}

is run_program($prelude . <<~'PERL'), "rang\n2", 'alarm stops an endless kernel, and the next call works';
    use Time::HiRes 'alarm';
    spin([], 1);
    $SIG{ALRM} = sub { die "rang\n" };
    alarm 0.3;
    eval { spin([], 2) };
    print $@, spin([], 1)->[0];
    PERL

{
    local $ENV{PERL_DL_NONLAZY} = 1;
    like run_program(<<~'PERL'), qr/:2: .* a[ ]reference[ ]that .* returns/sx, 'the module links, with its refusals';
        use v5.36; use PerCUDA; use mro;
        sub ancestors :Kernel(fallback => 0) ($n) { my @seen = mro::get_linear_isa('main'); scalar @seen }
        print eval { ancestors(1) } // $@;
        PERL
}

done_testing;
