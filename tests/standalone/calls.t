# calls.t PERCUDAC [KERNEL...]: builds the kernels of kernels.pl as standalone files, calls them, and holds their bits
# and their errors against `percudac run`. Each call is made on the host's arrays, on the GPU's, and without waiting
# if it can be. Without a GPU, the files are only made, and nvcc builds those that are named or marked `built`.
#
# These comments above a kernel say what to do. The first call gives the types.
#
#   call: ARGUMENTS              With its arrays on the GPU, it must copy next to nothing.
#   mixed: ARGUMENTS             The host does some of the work.
#   refused: ARGUMENTS => WORDS  The standalone file gives this error, whatever the runtime does.
#   warns: WORDS                 What `compile` says.
#   enqueues                     It has a launcher that does not wait.

use v5.36;
use FindBin qw($RealBin);
use lib "$RealBin/../perl/lib";
use Test::More;
use Testing qw(slurp write_file);

use Cwd        qw(abs_path);
use File::Temp ();
use JSON::PP   qw(decode_json);
use List::Util qw(all any max product);

my ($percudac, @wanted) = (abs_path(shift), @ARGV);
my $KERNELS     = "$RealBin/kernels.pl";
my $SEED        = 42;
my $FEW_BYTES   = 40_000;
my $HEADER_SIZE = 128;
my %TYPES       = (f => [qw(float f4)], d => [qw(double f8)], i => [qw(int32_t i4)], q => [qw(int64_t i8)], C => [qw(uint8_t u1)]);

sub shell ($command) {
    open my $pipe, q{-|}, 'bash', '-c', "exec 2>&1 </dev/null\n$command" or die "cannot run bash: $!\n";
    my $output = do { local $/ = undef; readline $pipe };
    return close $pipe ? ($output, 1) : ($output, 0);
}

my $has_nvcc = (shell('nvcc --version'))[1];
my $has_gpu  = $has_nvcc && ($ENV{PERCUDA_TEST_NEEDS_GPU} || (shell("'$percudac' devices"))[0] =~ /^gpu \s+ available/mx);
my $engine   = (shell("'$percudac' devices"))[0] =~ /^cpu \s+ available/mx ? 'cpu' : 'interp';

sub parsed ($word) {
    my ($name, $type, $value) = $word =~ /\A (\w+) (?: : (\w) )? = (.*) \z/x or die "cannot read $word\n";
    return { name => $name, type => $value =~ /[.]/x ? 'd' : 'i', value => $value } if !$type;
    my ($filling, $shape, $oddity) = split /:/x, $value;
    return { name => $name, type => $type, filling => $filling, shape => [ split /x/x, $shape ], oddity => $oddity };
}

# An array is `zeros`, `iota`, `reversed` or `random`, which is below 1 or below 100. After its shape,
# INDEX=VALUE changes an element.
sub write_array ($path, $array) {
    my ($type, $size) = ($array->{type}, product $array->{shape}->@*);
    my %fillings = (
        zeros    => sub { 0 },
        iota     => sub { $_ },
        reversed => sub { $size - 1 - $_ },
        random   => sub { $type =~ /[fd]/x ? rand : int rand 100 },
    );
    my @elements = map { $fillings{ $array->{filling} }->() } 0 .. $size - 1;
    my ($index, $value) = split /=/x, $array->{oddity} // q{};
    $elements[$index] = $value if defined $index;
    my $shape  = join q{}, map { "$_," } $array->{shape}->@*;
    my $header = "\x93NUMPY\1\0\x76\0{'descr': '<$TYPES{$type}[1]', 'fortran_order': False, 'shape': ($shape)}";
    return write_file($path, pack('A127', $header) . "\n" . pack "$type*", @elements);
}

sub read_cases () {
    my ($text, @cases) = slurp($KERNELS);
    while ($text =~ /((?: ^[#] .* \n )+) sub [ ] (\w+)/gmx) {
        my ($comments, $case) = ($1, { name => $2, calls => [] });
        while ($comments =~ /^[#][ ] (call|mixed|refused): [ ] (.*?) (?: [ ]=>[ ] (.*) )? $/gmx) {
            my ($kind, $words, $error) = ($1, $2, $3);
            push $case->{calls}->@*, { kind => $kind, error => $error, arguments => [ map { parsed($_) } split q{ }, $words ] };
        }
        ($case->{warning}) = $comments =~ /^[#][ ] warns: [ ] (.*)/mx;
        $case->{$_} = $comments =~ /^[#][ ] $_ $/mx for qw(enqueues built);
        push @cases, $case if $case->{calls}->@* && (!@wanted || any { $_ eq $case->{name} } @wanted);
    }
    return @cases;
}

sub ways_of ($case, $call) { return ('host', 'gpu', $case->{enqueues} && $call->{kind} ne 'mixed' ? 'enqueued' : ()) }

sub block_for ($call, $number, $way, $header) {
    my @arguments = $call->{arguments}->@*;
    my $declared  = join q{}, map {
        sprintf qq{TestArray<%s> %s("$number.%2\$s.npy", "$number.$way.%2\$s", %d, %d);\n}, $TYPES{ $_->{type} }[0], $_->{name},
          product($_->{shape}->@*), $way ne 'host'
    } grep { $_->{shape} } @arguments;
    my @passed = map { $_->{shape} ? ("$_->{name}.data", $_->{shape}->@*) : $_->{value} } @arguments;
    push @passed, $SEED if $header =~ /uint64_t \s+ seed/x;
    my @shown;
    while ($header =~ /((?: const[ ] )? \w+ [*]?) [*] \s+ (result\w*) ,/gx) {
        my ($type, $name) = ($1, $2);
        $declared .= "$type $name\{};\n";
        push @passed, "&$name";
        $name =~ /_is_defined/x ? ($shown[-1] = qq{$name ? $shown[-1] : "undef"}) : push @shown, "text_of($name)";
    }
    local $" = ', ';
    my $calling =
      $way eq 'enqueued'
      ? "k_workspace* const space = new_workspace<k_workspace>();\nconst char* error = k_enqueue(@passed, space, nullptr);\nif (!error) error = k_finish(space, nullptr);"
      : "const char* error = k_launch(@passed, nullptr);";
    return qq[{\n$declared$calling\nreport("$number.$way", error, {@shown});\n}\n];
}

# It leaves what has happened in files, since it runs beside the other cases.
sub work_on ($case) {
    my @calls   = $case->{calls}->@*;
    my $kernel  = "'$KERNELS' --kernel $case->{name}";
    my @types   = map { "$_->{name}:$_->{type}" } $calls[0]{arguments}->@*;
    my ($said, $is_made) = shell("'$percudac' compile $kernel @types --standalone --name k -o k.cu");
    write_file('compiled', $is_made ? $said : "it has failed: $said");
    return if !$is_made || !$has_nvcc || !($has_gpu || $case->{built} || @wanted);

    my $header = slurp('k.h');
    my @blocks;
    for my $number (keys @calls) {
        push @blocks, map { block_for($calls[$number], $number, $_, $header) } ways_of($case, $calls[$number]);
    }
    write_file('main.cu', qq{#include "k.cu"\n#include "$RealBin/harness.cuh"\nint main() {\n@blocks}\n});
    my $target = $has_gpu ? '-O2 -arch=native' : q{};
    write_file('built', (shell("nvcc -std=c++17 $target -Werror all-warnings -Xlinker --wrap=cudaMemcpyAsync main.cu -o main"))[0]);
    return if !$has_gpu || !-x 'main';

    srand $SEED;
    for my $number (keys @calls) {
        my @arguments = $calls[$number]{arguments}->@*;
        write_array("$number.$_->{name}.npy", $_) for grep { $_->{shape} } @arguments;
        my @words = map { $_->{shape} ? "$_->{name}=$number.$_->{name}.npy" : "$_->{name}=$_->{value}" } @arguments;
        push @words, map { "--save $_=$number.wanted.$_.npy" } grep { $header !~ /const \s+ \w+ [*] \s+ $_ ,/x }
          map { $_->{shape} ? $_->{name} : () } @arguments;
        write_file("$number.wanted", (shell("'$percudac' run $kernel --engine $engine --seed $SEED @words"))[0]);
    }
    return write_file('ran', (shell('timeout 60 ./main'))[0]);
}

sub flattened ($value) { return ref $value eq 'ARRAY' ? map { flattened($_) } @$value : $value }

sub is_same ($text, $value) {
    return !defined $value || $value =~ /nan/ix if !defined $text || $text =~ /undef|nan/x;
    return defined $value && $text == (flattened($value))[0] if $text !~ /made/x;
    my (undef, @found) = split q{ }, $text;
    my @items = flattened($value // []);
    return @found == @items && all { is_same($found[$_], $items[$_]) } keys @items;
}

# A list of unknown length comes as one array.
sub are_same ($results, $returned) {
    return 1 if @$results == 1 && $results->[0] =~ /made/x && is_same($results->[0], $returned);
    return all { is_same($results->[$_], $returned->[$_]) } 0 .. max($#$results, $#$returned);
}

sub check_call ($call, $number, $way, $title) {
    my ($line) = slurp('ran') =~ /^ $number [.] $way \t (.*)/mx or return fail("$title ends") || diag slurp('ran');
    my ($bytes, $error, @results) = split /\t/x, $line, -1;
    my $wanted = slurp("$number.wanted");
    return like $error, qr/\Q$call->{error}\E/x, "$title is refused" if $call->{error};
    if (my ($place, $words) = $wanted =~ /\A (\S+) [ ] error: [ ] (.*)/x) {
        return is $error =~ s/,[ ]in[ ]the[ ]cell.*//rx, "$place $words", "$title has the runtime's error";
    }
    is $error, q{}, "$title succeeds";
    ok are_same(\@results, decode_json($wanted)->{return} // []), "$title returns the same"
      or diag map { substr "$_\n", 0, 300 } "@results", $wanted;
    for my $name (map { /[.]wanted[.](\w+)[.]npy/x } glob "$number.wanted.*.npy") {
        ok slurp("$number.$way.$name") eq substr(slurp("$number.wanted.$name.npy"), $HEADER_SIZE), "$title leaves \$$name the same";
    }
    note "$title has copied $bytes bytes";
    cmp_ok $bytes, '<', $FEW_BYTES, "$title stays on the GPU" if $call->{kind} eq 'call' && $way ne 'host';
    return;
}

sub check_case ($case) {
    my $name = $case->{name};
    like slurp('compiled'), $case->{warning} ? qr/\A \S+ [ ] warning: .* \Q$case->{warning}\E/x : qr/\A\z/x, "$name is made";
    is -e 'k.h' && scalar slurp('k.h') =~ /k_enqueue/x, !!$case->{enqueues}, "$name has the right launchers";
    is slurp('built'), q{}, "$name is built" if -e 'built';
    return if !-e 'ran';
    for my $number (keys $case->{calls}->@*) {
        my $call = $case->{calls}[$number];
        check_call($call, $number, $_, "call $number of $name ($_)") for ways_of($case, $call);
    }
    return;
}

my $scratch = File::Temp->newdir;
my @cases   = read_cases();
my $free    = $has_gpu ? 0 + (shell('nproc'))[0] : 1;
for my $case (@cases) {
    wait if $free-- <= 0;
    mkdir "$scratch/$case->{name}" or die "cannot make a folder: $!\n";
    next if fork // die "cannot fork: $!\n";
    chdir "$scratch/$case->{name}" or die "cannot enter a folder: $!\n";
    work_on($case);
    exit;
}
1 while wait > 0;
for my $case (@cases) {
    chdir "$scratch/$case->{name}" or die "cannot enter a folder: $!\n";
    check_case($case);
}
chdir $RealBin or die "cannot leave a folder: $!\n";
done_testing;
